"""A confidential fact to forget or purge, and the traces that it may leave."""

SAID = "Remember that the Quillfeather acquisition closes in Rotterdam."
ECHO = "Understood, the Quillfeather acquisition closes in Rotterdam."
QUESTION = "Where does the Quillfeather acquisition close?"
OTHERS = ["Invoices are sent on Mondays.", "Parcels leave the depot at noon."]


def traces(project):
    """In any case, and as the stem that the index holds."""
    return [holder for part in ("uillfeath", "otterdam") for holder in project.files_holding(part)]

"""The page that `memskills ui` serves. Each view reads a form, calls `Memory` and renders a template."""

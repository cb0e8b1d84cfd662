def is_relevant(query, facts, excerpts):
    return bool(facts or excerpts)

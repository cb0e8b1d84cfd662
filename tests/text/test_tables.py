"""The shipped word lists."""

import pytest

from memory_skills.text import tables


@pytest.mark.parametrize("name", sorted(path.name for path in tables.DATA.glob("*.tsv")))
def test_a_list_gives_the_same_values_searched_in_place_and_read_whole(name):
    whole = tables._whole(name)
    keys = list(whole)
    for key in (form for each in [*keys[::37], keys[-1]] for form in (each, each[:-1], f"{each}~")):
        assert tables._searched(name, key) == whole.get(key, "")

"""Facts are checked against the code that they name."""

import httpx
import pytest

from memory_skills.recall.code.notes import GONE, renamed_in_code
from memory_skills.store.locating import locate
from tests.driver import Project
from tests.page import home_of, served
from tests.shop import FOLDER, ROUNDING, TAX, commit, gone, know, read


def test_what_is_removed_is_marked_and_recovers_where_the_code_is(shop, tmp_path):
    know(shop, TAX, ROUNDING, FOLDER)
    before = shop.skill("knowledge").read_bytes()
    shop.git("checkout", "-qb", "without")
    shop.git("rm", "-q", "src/billing/tax.py")
    assert gone(shop) == {TAX, ROUNDING}
    shop.git("rm", "-qr", "src/billing")
    commit(shop)
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"), "main")
    assert gone(Project(tmp_path / "linked")) == set() and gone(shop) == {TAX, ROUNDING, FOLDER}
    shop.git("checkout", "-q", "--detach", "main")
    assert gone(shop) == set() and shop.skill("knowledge").read_bytes() == before


def test_the_history_tells_of_what_went_before_the_fact_was_known(shop):
    shop.git("rm", "-qr", "src/billing", "README.md")  # docs/ has one too
    commit(shop)
    facts = {TAX, ROUNDING, "tax.py is generated.", "PaymentGateway retries twice."}
    know(shop, *facts, "README.md is for customers.")
    assert gone(shop) == facts


def test_a_symbol_may_move_or_go_without_a_commit(shop):
    know(shop, ROUNDING)
    (shop.path / "src/billing/tax.py").write_text("RATE = 19\n")
    assert gone(shop) == {ROUNDING}
    (shop.path / "src/money.py").write_text("def round_half_even(): ...\n")
    assert gone(shop) == set() and ROUNDING in read(shop, "src/money.py")
    (shop.path / "src/money.py").unlink()
    shop.git("checkout", "-q", ".")
    assert gone(shop) == set() and ROUNDING in read(shop, "src/billing/tax.py", "two")


def test_ordinary_words_and_names_that_never_were_here_are_no_sign(shop):
    facts = [
        "We use PostgreSQL on GitHub, with Node.js and/or CI/CD.",
        "Never push to `main`, e.g. on Fridays.",
        "Use logging and never print().",
        "Never catch ValueError around open().",
        "The server reads /etc/shop/main.py and its max_open_files.",
        "The other team's code is in lib/vat.py.",
        "The guide is at https://example.com/src/main.py today.",
    ]
    know(shop, *facts, TAX)
    assert read(shop, "src/main.py") == read(shop, "src/run.py") == ""
    shop.git("rm", "-q", "src/main.py", "src/run.py", "src/billing/tax.py")
    commit(shop)
    assert gone(shop) == {TAX}


def test_a_fact_that_tells_of_the_removal_stands(shop):
    standing = [
        "We removed `src/billing/tax.py` in March.",
        "tax.py and gateway.ts were deleted, since the provider does it.",
        "Do not bring back round_half_even().",
        "Never add a gateway.ts; the provider does that.",
        "Файл tax.py удалён в марте.",
        "tax.pyは削除した。",
    ]
    lapsed = {"We removed the cache from tax.py.", "tax.py deletes old rates.", "Old rates are removed by tax.py."}
    know(shop, *standing, *lapsed)
    shop.git("rm", "-qr", "src/billing")
    assert gone(shop) == lapsed


def test_a_file_that_is_only_ignored_now_is_not_gone(shop):
    know(shop, TAX)
    shop.git("rm", "-q", "--cached", "src/billing/tax.py")
    commit(shop, {".gitignore": "tax.py\n"})
    assert gone(shop) == set()
    (shop.path / "src/billing/tax.py").unlink()
    assert gone(shop) == {TAX}


@pytest.mark.parametrize("how", ["moved", "staged", "committed twice"])
def test_a_fact_follows_a_rename_and_tells_the_new_name(shop, how):
    know(shop, TAX)
    (shop.path / "src/billing/tax.py").rename(shop.path / "src/vat.py")
    if how == "staged":
        shop.git("add", "-A")
    elif how == "committed twice":
        for old, new in (("vat", "duty"), ("duty", "vat")):
            commit(shop)
            shop.git("mv", f"src/{old}.py", f"src/{new}.py")
        commit(shop)
    assert gone(shop) == set()
    told = read(shop, "src/vat.py")
    assert TAX in told and "src/billing/tax.py is now src/vat.py" in told


def test_a_folder_is_followed_too(shop):
    know(shop, FOLDER)
    shop.git("mv", "src/billing", "src/payments")
    assert gone(shop) == set() and FOLDER in read(shop, "src/payments/tax.py")
    assert list(renamed_in_code(locate(shop.path)).values()) == ["src/billing is now src/payments"]


def test_a_session_has_the_code_checked_and_hears_what_has_lapsed(shop):
    know(shop, TAX)
    shop.git("rm", "-q", "src/billing/tax.py")
    shop.hook("SessionStart")
    shop.wait_for_worker()
    told = shop.prompt("Good morning.")
    assert TAX in told and GONE in told
    assert TAX not in shop.prompt("Go on with the report.")
    shop.end_session()


def test_without_a_worker_the_library_and_the_page_mark_it_too(shop):
    know(shop, TAX)
    assert TAX in shop.memory.brief().text
    shop.git("rm", "-q", "src/billing/tax.py")
    assert TAX not in shop.memory.brief().text and GONE in shop.memory.load("Which amounts has tax.py?").text
    with served(shop) as address, httpx.Client(follow_redirects=True) as browser:
        assert GONE in (opened := browser.get(address)).text
        assert GONE in browser.get(f"{home_of(opened)}facts/{shop.memory.facts()[0].id}").text
        shop.git("checkout", "-q", "HEAD", "--", "src")
        assert GONE not in browser.get(home_of(opened)).text


def test_a_purge_leaves_no_name_behind(shop):
    know(shop, "The takeover of Globex is planned under globex_takeover in plans/globex.xlsx.")
    assert any(path.name.startswith("index-code") for path in shop.files_holding("globex"))
    shop.memory.purge(shop.memory.facts()[0])
    assert shop.files_holding("globex") == []

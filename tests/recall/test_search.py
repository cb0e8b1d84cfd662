"""Searching for names with symbols, and for Arabic words."""

import pytest


def know(project, *facts):
    for text in facts:
        project.memory.add(text, "knowledge")


@pytest.mark.parametrize(("asked", "found"), [("C++", "engine"), ("c#", "editor")])
def test_a_name_with_symbols_is_found(project, asked, found):
    know(project, "The engine is in C++.", "The editor is in C#.")
    assert found in project.memory.search(asked)[0].text


@pytest.mark.parametrize(
    ("asked", "found"),
    [
        ("خادم", "الخَادِم"),
        ("وللخادم", "الخَادِم"),
        ("أين خادمنا؟", "الخَادِم"),
        ("بالفاتوره", "فاتورة"),
        ("الاصدارات", "إصدار"),
        ("8443", "٨٤٤٣"),
    ],
)
def test_an_arabic_word_is_found_in_any_form(project, asked, found):
    know(project, "الخَادِم في الرياض على ٨٤٤٣.", "نرسل فاتورة إلى العميل.", "يوجد إصدار جديد في الربيع.")
    assert [found in fact.text for fact in project.memory.search(asked)] == [True]


def test_arabic_function_words_find_nothing(project):
    know(project, "هذا هو الخادم الذي في الرياض.")
    assert project.memory.search("هل هذا هو الذي في") == [] and project.memory.search("الخادم")

"""Credentials are masked, and what only looks like one is not."""

import pytest

from bench.secrets import HARMLESS, SECRETS, TOKENS, harmless_samples, secret_samples
from memory_skills.text.cleaning import MAX_MESSAGE_CHARS, clean
from memory_skills.text.secrets import MASK, redact

# Put together here, so that no scanner takes this file for a leak.
TOKEN = "gh" + "p_" + "Zq7Lm2Xv9Tb4" * 3
PASSWORD = "Wombat" + "-4417!x"


@pytest.mark.parametrize("form", [*TOKENS, *SECRETS])
def test_common_form_is_masked(form):
    samples = [sample for sample in secret_samples(seed=2, per_form=8) if sample.form == form]
    assert samples
    for sample in samples:
        masked = redact(sample.text)
        assert MASK in masked
        assert sample.secret[-6:] not in masked.replace(MASK, "") or sample.text.count(sample.secret[-6:]) > 1
        assert redact(masked) == masked


@pytest.mark.parametrize("form", HARMLESS)
def test_lookalike_is_left_alone(form):
    samples = [sample for sample in harmless_samples(seed=2, per_form=8) if sample.form == form]
    assert samples
    for sample in samples:
        assert redact(sample.text) == sample.text


@pytest.mark.parametrize(
    "form",
    [
        "export DB_PASSWORD={} && make deploy",
        "Server=db;Password={};Encrypt=true",
        '{{"password": "{}", "port": 5432}}',
        '{{\\"password\\": \\"{}\\"}}',
        "connect(user=app, password={}, port=5432)",
        "The admin password is {}, and Timur owns the box.",
        "The password is:\n{}\nThanks.",
        "- The password for\n  the staging box\n  is {} these days.",
        "**Password:** {}",
        "I changed the root password to {} yesterday.",
        "curl https://example.com \\\n  -u ci:{} -s",
        "Run `mysql -u root -p{}` there.",
        "amqp://me@example.com:{}@queue.example.com/",
    ],
)
def test_only_the_value_is_masked(form):
    assert redact(form.format(PASSWORD)) == form.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "The password is wrong.",
        "The password is case-sensitive, and the token is single-use.",
        "Passwords are hashed with argon2id.",
        "The password reset page is slow.",
        "Send the password to support.",
        "Never pass the password to the logger.",
        "The --password flag is deprecated.",
        "The token is refreshed every 15 minutes.",
        "The API key is in the team vault.",
        "Our primary key is order_id.",
        "The sk-learn-compatible-wrapper package is ours.",
        "connect(password=password, token=self.token)",
        "Tests pass: 412",
    ],
)
def test_talk_about_credentials_is_left_alone(text):
    assert redact(text) == text


def test_secret_is_masked_wherever_it_is_hidden_or_cut():
    assert TOKEN[10:] not in clean(f"{TOKEN[:2]}\u200b{TOKEN[2:]}")
    assert TOKEN[4:] not in clean(f'"line one\\n{TOKEN}"')
    assert TOKEN[4:12] not in clean("a " * (MAX_MESSAGE_CHARS // 2 - 7) + TOKEN)
    assert clean("PASSWORD=" + "a1" * 5000) == f"PASSWORD={MASK}"


@pytest.mark.parametrize(
    "pasted",
    [
        "env:\n- name: DB_PASSWORD\n  value: Hh8!stoat61\n",
        '<add key="DbPassword" value="Hh8!stoat61"/>',
        "| user | password |\n|---|---|\n| admin | `Hh8!stoat61` |",
        "user,password,port\nadmin,Hh8!stoat61,5432",
    ],
)
def test_a_value_under_a_secrets_name_is_masked(pasted):
    assert redact(pasted) == pasted.replace("Hh8!stoat61", "[redacted]")

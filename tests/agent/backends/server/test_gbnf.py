import re

import llguidance
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llguidance import LLMatcher

from agent.backends.server.gbnf import to_gbnf

ALPHABET = 'ab1 "\\]-^\n°'


@pytest.mark.parametrize(
    ("pattern", "rule"),
    [
        (r"HR: [0-9]{2,3}", r'"HR\x3A " ([0-9]){2,3}'),
        (r"(?:calc|crop)\[", r'"c" ("alc" | "rop") "\x5B"'),
        (r'[^\n"]+°?', r'([^\x0A\x22]){1,} ("°"){0,1}'),
        (r"(ab|)\d", r'(("ab" | "")) [0-9]'),
    ],
)
def test_a_pattern_becomes_a_rule(pattern, rule):
    assert to_gbnf(pattern) == f"root ::= {rule}\n"


@pytest.mark.parametrize("pattern", ["(", r"(a)\1", "a(?=b)", "^a"])
def test_what_gbnf_cannot_say_is_refused(pattern):
    with pytest.raises(ValueError):
        to_gbnf(pattern)


class Bytes:
    eos_token_id, bos_token_id = 256, None
    tokens = [*(bytes([byte]) for byte in range(256)), b"<end>"]
    special_token_ids = [256]

    def __call__(self, text):
        return list(text.encode() if isinstance(text, str) else text)


TOKENIZER = llguidance.LLTokenizer(llguidance.TokenizerWrapper(Bytes()))
literals = st.text(ALPHABET, min_size=1, max_size=3).map(re.escape)
patterns = st.recursive(
    literals | literals.map("[{}]".format) | literals.map("[^{}]".format),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from(["?", "*", "+", "{1,2}"]))
    ),
    max_leaves=5,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(patterns, st.data())
def test_another_reader_of_gbnf_accepts_the_same_texts(pattern, data):
    matching = st.from_regex(pattern, fullmatch=True, alphabet=ALPHABET + "z")
    grammar = llguidance.grammar_from("gbnf", to_gbnf(pattern))
    for text in data.draw(matching), data.draw(st.text(ALPHABET, max_size=3)):
        matcher = LLMatcher(TOKENIZER, grammar, log_level=0)
        assert not matcher.is_error()
        accepted = matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()
        assert accepted == bool(re.fullmatch(pattern, text))

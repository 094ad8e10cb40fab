"""The ways of answering, one a file. The first four are the default view; the rest are challengers."""

from agent.paradigms import (
    act,
    backoff,
    cot,
    direct,
    page_text,
    plan,
    react,
    reflect,
    retry,
    tree,
    vote,
)

FOUR = ("direct", "cot", "act", "react")
PARADIGMS = {
    paradigm.name: paradigm
    for paradigm in (
        direct.PARADIGM,
        cot.PARADIGM,
        act.PARADIGM,
        react.PARADIGM,
        page_text.PARADIGM,
        vote.PARADIGM,
        vote.WITH_REACT,
        backoff.PARADIGM,
        backoff.VOTE_FIRST,
        tree.PARADIGM,
        plan.PARADIGM,
        reflect.PARADIGM,
        retry.PARADIGM,
    )
}

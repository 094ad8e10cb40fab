"""The ways of answering, one a file. The first four are the default view; the rest are challengers."""

from agent.paradigms import act, cot, direct, react

FOUR = ("direct", "cot", "act", "react")
PARADIGMS = {
    paradigm.name: paradigm
    for paradigm in (
        direct.PARADIGM,
        cot.PARADIGM,
        act.PARADIGM,
        react.PARADIGM,
    )
}

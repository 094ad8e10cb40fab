"""Runs every kind of question in a file, and prints an example of each or why it never ran."""

import sys
from pathlib import Path

from teach.course import Course
from teach.kinds import read_kinds

if __name__ == "__main__":
    course, never = Course(0), []
    shelf = course.shelf()
    for kind in (kind for path in sys.argv[1:] for kind in read_kinds(Path(path))):
        if done := course.attempt([kind], shelf) or course.attempt([kind], shelf):
            work = done[1]
            print(f"{kind.name}: {work.question}")
            print(*(f"    {step.tool}[{step.argument}] {step.observation}" for step in work.steps), sep="\n")
        else:
            whys = [why for (name, why), _ in course.failures.most_common() if name == kind.name]
            never.append(f"NEVER {kind.name}: {' | '.join(whys[:2])}")
    print(*never, sep="\n")

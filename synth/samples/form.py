"""The stationery that the samples are printed on."""

from collections.abc import Collection, Sequence

from synth.paper import Paper, font
from tools.page.box import Box

MARGIN = 56
INK, MUTED, RULE, PEN = "#17202b", "#4d5a6a", "#c3ccd6", "#173a9b"


class Form(Paper):
    def __init__(self, size: tuple[int, int], title: str, place: str, accent: str, tint: str) -> None:
        super().__init__(*size)
        self.accent, self.tint, self.right = accent, tint, size[0] - MARGIN
        self.boxes: dict[tuple[str, str], Box] = {}  # by label and column
        self.draw.rectangle((0, 0, size[0], 104), fill=accent)
        self.write(MARGIN, 53, title, font("sans", 42, "bold"), "white")
        self.write(self.right, 55, place, font("sans", 26), "white", "rm")
        self.write(MARGIN, size[1] - 36, "Synthetic example. Not a real patient.", font("sans", 19), MUTED)

    def facts(
        self, top: int, lines: Sequence[dict[str, str]], columns: Sequence[int], size: int = 28
    ) -> None:
        for line, facts in enumerate(lines):
            y = top + line * size * 1.85
            for x, (label, value) in zip(columns, facts.items(), strict=False):
                self.write(x, y, f"{label}:", font("sans", size), MUTED)
                x += round(font("sans", size).getlength(f"{label}: ")) + 4
                self.boxes[label, ""] = self.write(x, y, value, font("sans", size, "bold"), INK)

    def table(
        self,
        top: int,
        lines: Sequence[Sequence[str]],
        first_width: int,
        pitch: int,
        size: int = 28,
        pen: bool = False,
        bold: Collection[str] = (),
    ) -> None:
        heads, bottom, left = lines[0], top + pitch * len(lines), MARGIN + first_width
        width = (self.right - left) / (len(heads) - 1)
        self.draw.rectangle((MARGIN, top, self.right, top + pitch), fill=self.tint)
        for line, (label, *values) in enumerate(lines):
            y = top + pitch * (line + 0.5)
            if line:
                self.draw.line((MARGIN, y - pitch / 2, self.right, y - pitch / 2), fill=RULE, width=2)
            self.write(MARGIN + 16, y, label, font("sans", size, "bold"), INK if line else self.accent)
            style = "bold" if not line or label in bold else "italic" if pen else "regular"
            ink = self.accent if not line else PEN if pen else INK
            for place, value in enumerate(values):
                box = self.write(left + width * (place + 0.5), y, value, font("sans", size, style), ink, "mm")
                self.boxes[label, heads[place + 1]] = box
        for place in range(len(heads) - 1):
            self.draw.line((left + width * place, top, left + width * place, bottom), fill=RULE, width=2)
        self.draw.rectangle((MARGIN, top, self.right, bottom), outline=RULE, width=2)

    def note(self, top: int, label: str, text: str, size: int = 27) -> None:
        self.draw.rectangle((MARGIN, top, self.right, top + size * 2.8), fill="#fff6dd")
        self.draw.rectangle((MARGIN, top, MARGIN + 6, top + size * 2.8), fill="#e0a21b")
        self.boxes[label, ""] = self.write(
            MARGIN + 26, top + size * 1.4, f"{label}: {text}", font("sans", size), INK
        )

    def at(self, label: str, *columns: str) -> list[Box]:
        return [self.boxes[label, column] for column in columns or ("",)]

    def along(self, label: str) -> list[Box]:
        return [box for (row, _), box in self.boxes.items() if row == label]

    def down(self, column: str) -> list[Box]:
        return [box for (_, head), box in self.boxes.items() if head == column]

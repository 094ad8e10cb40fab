"""A teacher's lesson: runs in order, with titles, notes and right answers, and the score that they make."""

"""The kinds of question that are taught. Each is a function that words one question and works it out."""

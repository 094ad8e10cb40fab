"""today: the date on which the run began."""

from tools.tool import Context, Result, Tool

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def today(argument: str, context: Context) -> Result:
    date, weekday = context.today.isoformat(), _WEEKDAYS[context.today.weekday()]
    return Result(f"Today = {date} ({weekday})", answers=[date, weekday])


TOOL = Tool(name="today", parameters=(), doc="Gives today's date: today[].", run=today, source="calculated")

"""What a job is made of: trials to run, and the rows of the table that compare them."""

from typing import NamedTuple

BASELINE_GOAL = 0.9


class Trial:
    """One way to run one program. A cold trial starts without that program's cache."""

    def __init__(self, measure, line, *args, cold=False, label=None):
        self.measure, self.line, self.args, self.cold = measure, line, args, cold
        self.program = line.split()[0]
        self.label = label or self.program


class Row(NamedTuple):
    """With a rival, `goal` is the least ratio of its figure to ours; without, the most that ours may be.

    It may be a dict by store (`pi-1k`) or by shape (`1k`). None only reports.
    """

    rival: Trial | None = None
    goal: float | dict[str, float] | None = None
    unit: str = "ms"

    def goal_on(self, manifest):
        if not isinstance(self.goal, dict):
            return self.goal
        return self.goal.get(f"{manifest['kind']}-{manifest['shape']}", self.goal.get(manifest["shape"]))


class Job:
    """`kinds` are the kinds of store on which it makes sense; by default, all."""

    def __init__(self, name, trial, *rows, kinds=None):
        self.name, self.trial, self.rows, self.kinds = name, trial, rows or [Row()], kinds

    def suits(self, manifest):
        return self.kinds is None or manifest["kind"] in self.kinds

    def with_baseline(self):
        """This job, with a row for each of its units against the same trial on another xcsh."""
        ours = self.trial
        line = "baseline" + ours.line.removeprefix("xcsh")
        baseline = Trial(ours.measure, line, *ours.args, cold=ours.cold)
        units = dict.fromkeys(row.unit for row in self.rows)
        rows = (Row(baseline, BASELINE_GOAL, unit) for unit in units)
        return Job(self.name, ours, *self.rows, *rows, kinds=self.kinds)

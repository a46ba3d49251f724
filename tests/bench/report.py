"""Runs a job's trials in turn, and words the medians as rows of a Markdown table."""

import time
from statistics import median
from typing import NamedTuple

from .job import Trial
from .measures import command
from .terminal import Failed

HEAD = (
    "| Job | Unit | xcsh | Against | Theirs | Ratio | Goal | Met | Floor | Runs |\n"
    "|---|---|--:|---|--:|--:|---|---|--:|--:|"
)
FLOOR = Trial(command, "python -c 'import platformdirs'")
PEERS = ("fr", "pi")


class Results(NamedTuple):
    samples: dict[Trial, list[dict[str, float]]]  # one for each run, by unit
    failures: dict[Trial, str]
    runs: int

    def figure(self, trial, unit):
        return median(sample[unit] for sample in self.samples[trial]) if trial in self.samples else None

    def cell(self, trial, unit):
        if (figure := self.figure(trial, unit)) is None:
            return self.failures.get(trial, "not run")
        return f"{figure:,.0f}" if figure >= 100 else f"{figure:.1f}"

    def ratio(self, theirs, ours, unit):
        """Taken within each run, since a machine's speed can shift from one to the next."""
        pairs = zip(self.samples.get(theirs, ()), self.samples.get(ours, ()), strict=False)
        ratios = [over[unit] / under[unit] for over, under in pairs if under[unit]]
        return median(ratios) if ratios else None


def collect(rig, trials, runs, budget):
    """Interleaved, so that a busy spell hits all alike. No run starts once `budget` seconds are spent."""
    samples, failures, done = {trial: [] for trial in trials}, {}, 0
    started, warming = time.monotonic(), rig.seconds_warming
    while done < runs:
        done += 1
        for trial in samples:
            if trial not in failures:
                try:
                    samples[trial].append(rig.measure(trial))
                except (Failed, OSError) as error:
                    failures[trial] = "failed: " + " ".join(str(error).replace("|", "/").split())[:90]
        if time.monotonic() - started - (rig.seconds_warming - warming) > budget:
            break
    return Results({trial: samples[trial] for trial in samples.keys() - failures.keys()}, failures, done)


def has_floor(row, manifest):
    """A goal below 1 means that the peer is done before Python and platformdirs have loaded."""
    return bool(row.rival) and row.rival.program in PEERS and (row.goal_on(manifest) or 1) < 1


def lines(rig, job, runs, budget):
    rows = [row for row in job.rows if not row.rival or row.rival.program in rig.programs] or job.rows[:1]
    trials = [job.trial, *(row.rival for row in rows if row.rival and row.rival.program in rig.programs)]
    if any(has_floor(row, rig.manifest) for row in rows):
        trials.append(FLOOR)
    results = collect(rig, trials, runs, budget)
    for row in rows:
        goal, floor = row.goal_on(rig.manifest), ""
        judged = against_rival(results, job, row, goal) if row.rival else alone(results, job, row, goal)
        if has_floor(row, rig.manifest) and (best := results.ratio(row.rival, FLOOR, "ms")):
            floor = f"{results.cell(FLOOR, 'ms')} ({best:.2f})"
        cells = [job.name, row.unit, results.cell(job.trial, row.unit), *judged, floor, str(results.runs)]
        yield f"| {' | '.join(cells)} |"


def against_rival(results, job, row, goal):
    ratio = results.ratio(row.rival, job.trial, row.unit)
    cells = [row.rival.label, results.cell(row.rival, row.unit), "" if ratio is None else f"{ratio:.2f}"]
    if goal is None:
        return [*cells, "", ""]
    return [*cells, f"≥ {goal:.3g}", "" if ratio is None else verdict(ratio >= goal)]


def alone(results, job, row, goal):
    if goal is None:
        return [""] * 5
    figure = results.figure(job.trial, row.unit)
    return ["", "", "", f"≤ {goal:g}", "" if figure is None else verdict(figure <= goal)]


def verdict(is_met):
    return "yes" if is_met else "**no**"

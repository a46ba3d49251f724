"""Runs a job's trials in turn, and words the medians as rows of a Markdown table."""

from statistics import median

from .terminal import Failed

HEAD = "| Job | Unit | xcsh | Against | Theirs | Ratio | Goal | Met |\n|---|---|--:|---|--:|--:|---|---|"


def collect(rig, trials, runs):
    """Each trial's medians by unit, or why it failed. Interleaved, so that a busy spell hits all alike."""
    samples, failures = {trial: [] for trial in trials}, {}
    for _ in range(runs):
        for trial in samples:
            if trial not in failures:
                try:
                    samples[trial].append(rig.measure(trial))
                except (Failed, OSError) as error:
                    failures[trial] = "failed: " + " ".join(str(error).replace("|", "/").split())[:90]
    medians = {
        trial: {unit: median(sample[unit] for sample in taken) for unit in taken[0]}
        for trial, taken in samples.items()
        if trial not in failures
    }
    return medians, failures


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def lines(rig, job, runs):
    rows = [row for row in job.rows if not row.rival or row.rival.program in rig.programs] or job.rows[:1]
    trials = [job.trial, *(row.rival for row in rows if row.rival and row.rival.program in rig.programs)]
    medians, failures = collect(rig, trials, runs)
    for rival, limit, unit in rows:
        if isinstance(limit, dict):
            limit = limit.get(rig.manifest["name"])
        figures = {trial: by_unit[unit] for trial, by_unit in medians.items() if trial in (job.trial, rival)}
        cells = failures | {trial: number(figure) for trial, figure in figures.items()}
        value = figures.get(job.trial)
        if rival:
            value = value / figures[rival] if value is not None and figures.get(rival) else None
        against = [rival.label, cells.get(rival, "not run")] if rival else ["", ""]
        ratio = f"{value:.2f}x" if rival and value is not None else ""
        goal = "" if limit is None else f"≤ {limit:.3g}{'x' if rival else ''}"
        met = "" if limit is None or value is None else "yes" if value <= limit else "**no**"
        yield "| " + " | ".join([job.name, unit, cells[job.trial], *against, ratio, goal, met]) + " |"

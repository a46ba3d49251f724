"""Install xcsh and its peers in a work folder, build the stores, and print a table of medians."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from . import install, prose, ranking, report, server, store
from .jobs import GROUPS
from .rig import Rig


def absolute(path):
    return Path(path).absolute()


def chosen_jobs(only):
    parts = [text.lower() for text in only if text not in GROUPS]
    return [
        job
        for group, jobs in GROUPS.items()
        for job in jobs
        if group in only or any(part in job.name.lower() for part in parts)
    ]


def parse_args():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    add = parser.add_argument
    default_work = Path(tempfile.gettempdir(), f"xcsh-bench-{os.getuid()}")
    add("--work", type=absolute, default=default_work, metavar="DIR", help="for installs and stores; reused")
    names = f"each a shape ({', '.join(store.SHAPES)}) or KIND-SHAPE ({', '.join(store.KINDS)})"
    add("--stores", default="1k", help=f"comma-separated, {names} (default: 1k, which is pi-1k)")
    add("--seed", type=int, default=1)
    add("--runs", type=int, default=5, help="of each program for each job (default: 5)")
    add("--budget", type=float, default=15, metavar="SECONDS", help="after which a job gets no further run")
    groups = ", ".join(GROUPS)
    add("--only", action="append", metavar="TEXT", help=f"a group ({groups}) or part of a name; repeatable")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="for one step (default: 120)")
    add("--xcsh", type=absolute, metavar="PATH", help="an installed xcsh, with its venv's python beside it")
    add("--baseline", type=absolute, metavar="PATH", help="another installed xcsh, to run every job on too")
    add("--pi", type=absolute, metavar="PATH", help="an installed pi; node must be on PATH")
    add("--fr", type=absolute, metavar="PATH", help="an installed fast-resume")
    add("--no-peers", action="store_true", help="compare only with bare Python, an empty urwid screen and rg")
    add("--ranking", action="store_true", help="instead of timing, measure how well a search ranks")
    add("--queries", type=int, default=300, help="of each kind, for --ranking (default: 300)")
    add("--prose", type=absolute, metavar="DIR", help=".txt, .rst and .md files for --ranking's messages")
    args = parser.parse_args()
    args.stores = args.stores.split(",")
    args.jobs = chosen_jobs(args.only or GROUPS)
    if unknown := {name for name in args.stores if not store.is_known(name)}:
        parser.error(f"no such store: {', '.join(sorted(unknown))}")
    if not args.jobs or args.runs < 1 or args.queries < 1:
        parser.error("nothing to run: check --only, --runs and --queries")
    if args.baseline:
        args.jobs = [job.with_baseline() for job in args.jobs]
    return args


def find_programs(args):
    xcsh = args.xcsh or install.xcsh(args.work)
    programs = {"xcsh": xcsh, "python": xcsh.resolve().with_name("python")}
    if args.baseline:
        programs["baseline"] = args.baseline
    if rg := shutil.which("rg"):
        programs["rg"] = rg
    if not args.no_peers:
        programs["fr"] = args.fr or install.fr(args.work)
        if not args.ranking:
            programs["pi"] = args.pi or install.pi(args.work)
    return programs


def print_timings(args, programs, models):
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores. Medians of the runs.")
    print("A ratio is the other's figure over xcsh's, so higher is better.")
    print("The floor is Python importing platformdirs, with the ratio that it would get.")
    for name in args.stores:
        manifest = store.build(args.work, name, args.seed)
        store.restore(manifest)  # An interrupted run may have left something.
        rig, started = Rig(manifest, programs, models, args.timeout), time.monotonic()
        sizes = f"{manifest['bytes'] / 1e6:,.0f} MB, big session {manifest['big']['size'] / 1e6:.3g} MB"
        print(f"\n### {name}: {manifest['count']:,} sessions, {sizes}, seed {args.seed}\n\n{report.HEAD}")
        for job in args.jobs:
            if job.suits(manifest):
                print("\n".join(report.lines(rig, job, args.runs, args.budget)), flush=True)
        print(f"\nThese took {time.monotonic() - started:.0f} s.")


def print_ranking(args, programs, models):
    texts = prose.folder_texts(args.prose) if args.prose else prose.python_texts()
    manifest, messages = ranking.build(args.work / f"ranking-{args.seed}", texts, args.seed)
    source = args.prose or f"Python {platform.python_version()} (© Python Software Foundation, PSF License)"
    size = sum(len(message.text) for message in messages)
    print(f"{manifest['count']} sessions, {len(messages):,} messages, {size / 1e6:.1f} MB from {source}.")
    print(f"{args.queries} queries of each kind, seed {args.seed}.\n")
    rig = Rig(manifest, programs, models, args.timeout)
    for line in ranking.lines(rig, messages, args.queries, args.seed):
        print(line, flush=True)


def main():
    args = parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    try:
        programs = find_programs(args)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not install: {error}. Give --xcsh, --pi and --fr, or --no-peers.")
    with server.serve() as models:
        if args.ranking:
            print_ranking(args, programs, models)
        else:
            print_timings(args, programs, models)


if __name__ == "__main__":
    main()

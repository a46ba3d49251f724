"""Makes the README's pictures: python -m tests.pictures"""

import argparse
from pathlib import Path

from tests.pictures.screens import finding, scratch_terminal, working
from tests.pictures.svg import PALETTES, draw

DOCS = Path(__file__).parents[2] / "docs"
README_COLUMNS, README_ROWS = 96, 28
SIZES = ((80, 24), (200, 50))


def write_readme_pictures(tmux, folder):
    screens = dict(finding(tmux, (README_COLUMNS, README_ROWS)))
    for picture, screen in (("picker", "search"), ("reader", "reader")):
        svg = draw(screens[screen], README_COLUMNS, PALETTES["dark"])
        (folder / f"{picture}.svg").write_text(svg, encoding="utf-8")


def write_every_screen(tmux, server, folder):
    for columns, rows in SIZES:
        for name, screen in (*finding(tmux, (columns, rows)), *working(tmux, server, (columns, rows))):
            for shade, palette in PALETTES.items():
                path = folder / f"{name}-{columns}x{rows}-{shade}.svg"
                path.write_text(draw(screen, columns, palette), encoding="utf-8")


def made_folder(name):
    Path(name).mkdir(parents=True, exist_ok=True)
    return Path(name).resolve()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.pictures", description=__doc__)
    parser.add_argument("--to", type=made_folder, default=DOCS, metavar="DIR", help="in place of docs/")
    parser.add_argument(
        "--every-screen",
        type=made_folder,
        metavar="DIR",
        help="also each screen, small and large, light and dark",
    )
    options = parser.parse_args()
    with scratch_terminal() as (tmux, server):
        write_readme_pictures(tmux, options.to)
        if options.every_screen:
            write_every_screen(tmux, server, options.every_screen)


if __name__ == "__main__":
    main()

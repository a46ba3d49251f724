from xcsh.cli.main import run

run()

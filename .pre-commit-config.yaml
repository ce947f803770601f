# The hooks use the ruff of .venv, so that they judge as `make lint` does. `make hooks` installs them.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types: [python]
      - id: reference
        name: the manual's reference pages
        entry: .venv/bin/python tools/make_reference.py
        language: system
        files: ^engine/(api|commands)/
        pass_filenames: false

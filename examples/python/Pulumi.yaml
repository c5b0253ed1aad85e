name: clickhouse-python
runtime:
  name: python
  options: {virtualenv: venv}

# Nightly training and scoring on a Prefect server: see "On a schedule" in docs/commands.md.
# Edit the paths, which must be absolute: a deployed run starts in a temporary folder.
name: csdt
prefect-version: 3.10.0

# Workers run the installed package, so there is no code to fetch.
pull: []

deployments:
  - name: nightly
    entrypoint: csdt.flows.training.train
    work_pool:
      name: csdt
    concurrency_limit: 1
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    parameters:
      settings:
        data: /srv/csdt/labelled.parquet
        out: /srv/csdt/store
        target: is_fraud
        costs: { fn: amount, fp: 5, tp: 5 }
        ignore: [payment_id]

  - name: morning
    entrypoint: csdt.flows.scoring.score
    work_pool:
      name: csdt
    concurrency_limit: 1
    schedules:
      - cron: "0 6 * * *"
        timezone: UTC
    parameters:
      model: /srv/csdt/store
      data: /srv/csdt/new.parquet
      out: /srv/csdt/scores.csv

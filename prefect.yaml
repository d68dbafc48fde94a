# Nightly training, morning scoring and a weekly comparison: see docs/nightly.md.
# Edit the settings, which are those of csdt.toml. Paths must be absolute, because a deployed run
# starts in a temporary folder. No password belongs here.
name: csdt
prefect-version: 3.10.0

# Workers run the installed package, so there is no code to fetch.
pull: []

definitions:
  training: &training
    data: /srv/csdt/payments # a folder of daily files
    out: /srv/csdt/store
    target: is_fraud
    costs: { fn: amount, fp: 5, tp: 5 }
    time: time
    label_delay: 7d
    window: 60d
    timezone: &timezone UTC
    # notify: slack-webhook/fraud-team

deployments:
  - name: nightly
    entrypoint: csdt.flows.training.train
    work_pool: { name: csdt }
    concurrency_limit: 1
    schedules:
      - { cron: "0 2 * * *", timezone: *timezone }
    parameters:
      settings: *training

  - name: morning
    entrypoint: csdt.flows.scoring.score
    work_pool: { name: csdt }
    concurrency_limit: 1
    schedules:
      - { cron: "0 6 * * *", timezone: *timezone }
    parameters:
      settings:
        model: /srv/csdt/store
        data: /srv/csdt/payments/{day}.parquet # {day} is yesterday
        out: /srv/csdt/scores/{day}.parquet
        queue: /srv/csdt/queue/{day}.xlsx

  - name: weekly
    entrypoint: csdt.flows.comparison.compare
    work_pool: { name: csdt }
    concurrency_limit: 1
    schedules:
      - { cron: "0 12 * * 0", timezone: *timezone }
    parameters:
      settings: *training

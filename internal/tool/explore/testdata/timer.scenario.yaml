description: A message arrives just as an alarm is due
deploy: [timer.bpel]
steps:
  - {post: open, body: {id: D-1, reviewers: 1}}
  - together:
      - wait: PT1H
      - {post: close, body: {id: D-1, reviewers: 1}}
  - expect: {deadLetters: 0}

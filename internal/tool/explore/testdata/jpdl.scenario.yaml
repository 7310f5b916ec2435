description: A signal meets a timer
deploy: [processdefinition.xml]
steps:
  - post: start
  - together:
      - wait: PT1H
      - {signal: /, transition: done}

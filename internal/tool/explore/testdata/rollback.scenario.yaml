description: A signal that is rolled back may share its transaction with a timer
deploy: [processdefinition.xml]
steps:
  - post: start
  - together:
      - wait: PT1H
      - {signal: /, transition: broken}
      - {signal: /, transition: done}

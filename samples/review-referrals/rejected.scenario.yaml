description: The only reviewer rejects with a comment, and refers to nobody
conflicts: both
partners:
  checker.check:
    - reply: {accept: false, comment: Clause 7 is missing}
steps:
  - post: review
    body: {documentId: D-1, document: Supplier contract, reviewer: [legal]}
  - post: getResult
    body: {documentId: D-1}
    expect:
      reply:
        accepted: false
        review:
          - {reviewer: legal, accept: false, comment: Clause 7 is missing}

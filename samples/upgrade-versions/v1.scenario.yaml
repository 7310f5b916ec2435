description: Version 1 takes a rejection for an acceptance, and the other way round
deploy: [../upgrade/v1]
steps:
  - post: review
    body: {documentId: D-1, document: Supplier contract, reviewer: [legal]}
  - post: submitReview
    body: {documentId: D-1, reviewer: legal, accept: false}
  - post: getResult
    body: {documentId: D-1}
    expect: {reply: {accepted: true}}
  - post: review
    body: {documentId: D-2, document: Price list, reviewer: [legal]}
  - post: submitReview
    body: {documentId: D-2, reviewer: legal, accept: true}
  - post: getResult
    body: {documentId: D-2}
    expect: {reply: {accepted: false}}

description: In version 2, one rejection rejects the document
deploy: [../upgrade/v2]
steps:
  - post: review
    body: {documentId: D-1, document: Supplier contract, reviewer: [legal, finance]}
  - post: submitReview
    body: {documentId: D-1, reviewer: legal, accept: true}
  - post: submitReview
    body: {documentId: D-1, reviewer: finance, accept: false}
  - post: getResult
    body: {documentId: D-1}
    expect: {reply: {accepted: false}}

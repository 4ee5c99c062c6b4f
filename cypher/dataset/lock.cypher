// Wait for a dataset, and hold it until this transaction ends. The transaction is never
// committed, so no lock is stored, and one whose command dies is freed with its connection.
// Parameters: dataset
MERGE (:ChessgraphLock {dataset: $dataset})

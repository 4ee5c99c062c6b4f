// One lock a dataset. Creating a second waits for the first: see dataset/lock.
CREATE CONSTRAINT chessgraph_lock IF NOT EXISTS
FOR (lock:ChessgraphLock) REQUIRE lock.dataset IS UNIQUE

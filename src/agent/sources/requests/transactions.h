/* Which JDBC connections have a transaction open. A connection is any number but zero. */
#ifndef JR_AGENT_SOURCES_REQUESTS_TRANSACTIONS_H
#define JR_AGENT_SOURCES_REQUESTS_TRANSACTIONS_H

#include "base/map.h"

#include <pthread.h>
#include <stdatomic.h>

/* A zeroed one is empty. */
struct jr_transactions {
    pthread_mutex_t mutex;
    /* It has only the connections that commit by hand, or are in a transaction. */
    struct jr_map by_connection;
    atomic_bool has_any;
    uint64_t last_id;
};

/* A statement has run. Returns the transaction that is open after it, or zero. */
uint64_t jr_transaction_join(struct jr_transactions *transactions, uint64_t connection,
                             bool begins_one);

/* These return the transaction that they end, or zero. */
uint64_t jr_transaction_end(struct jr_transactions *transactions, uint64_t connection);
uint64_t jr_transaction_set_mode(struct jr_transactions *transactions, uint64_t connection,
                                 bool commits_by_hand);
uint64_t jr_transaction_forget(struct jr_transactions *transactions, uint64_t connection);

#endif

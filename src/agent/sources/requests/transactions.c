#include "agent/sources/requests/transactions.h"

struct connection {
    uint64_t transaction;
    bool commits_by_hand;
};

static struct connection lock_connection(struct jr_transactions *transactions, uint64_t id)
{
    pthread_mutex_lock(&transactions->mutex);
    const uint64_t word = jr_map_take(&transactions->by_connection, id);
    return (struct connection){word / 2, word % 2 != 0};
}

static void unlock_connection(struct jr_transactions *transactions, uint64_t id,
                              struct connection connection)
{
    const uint64_t word = (connection.transaction * 2) + connection.commits_by_hand;
    if (word != 0)
        (void)jr_map_set(&transactions->by_connection, id, word);
    atomic_store_explicit(&transactions->has_any, transactions->by_connection.count > 0,
                          memory_order_relaxed);
    pthread_mutex_unlock(&transactions->mutex);
}

uint64_t jr_transaction_join(struct jr_transactions *transactions, uint64_t connection,
                             bool begins_one)
{
    if (!transactions->has_any && !begins_one)
        return 0;
    struct connection state = lock_connection(transactions, connection);
    if (state.transaction == 0 && (state.commits_by_hand || begins_one))
        state.transaction = ++transactions->last_id;
    unlock_connection(transactions, connection, state);
    return state.transaction;
}

uint64_t jr_transaction_end(struct jr_transactions *transactions, uint64_t connection)
{
    if (!transactions->has_any)
        return 0;
    const struct connection state = lock_connection(transactions, connection);
    unlock_connection(transactions, connection, (struct connection){0, state.commits_by_hand});
    return state.transaction;
}

/* By JDBC's rules, a change of the mode commits. */
uint64_t jr_transaction_set_mode(struct jr_transactions *transactions, uint64_t connection,
                                 bool commits_by_hand)
{
    if (!transactions->has_any && !commits_by_hand)
        return 0;
    const struct connection state = lock_connection(transactions, connection);
    const uint64_t ended = state.commits_by_hand && !commits_by_hand ? state.transaction : 0;
    unlock_connection(transactions, connection,
                      (struct connection){state.transaction - ended, commits_by_hand});
    return ended;
}

uint64_t jr_transaction_forget(struct jr_transactions *transactions, uint64_t connection)
{
    if (!transactions->has_any)
        return 0;
    const struct connection state = lock_connection(transactions, connection);
    unlock_connection(transactions, connection, (struct connection){0});
    return state.transaction;
}

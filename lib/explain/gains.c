#include "explain/gains.h"

#include "explain/advice.h"
#include "output/print.h"

enum {
    /* The slowest of so many executions include the p99 of a hundred times as many. */
    MOST_RANKED = 10000
};

static void write_notes(struct jr_output *output, const struct jr_predictor *predictor,
                        const jr_predictions *predictions, struct jr_query *query)
{
    uint32_t doubts = 0;
    for (const struct jr_prediction *each = predictions->items; each < JR_END(*predictions);
         each++) {
        doubts |= each->doubts;
        if (each->is_pair) {
            jr_print_text(output, "\n");
            jr_print_escaped(output, jr_pair_sentence(predictor, each, query), JR_TEXT_PRINTABLE);
            jr_print_text(output, "\n");
        }
    }
    if (doubts != 0)
        jr_print(output, "\n%s\n", jr_doubt_sentence(doubts, query));
}

static void write_predictions(struct jr_output *output, const struct jr_explain_options *options,
                              const struct jr_predictor *predictor,
                              const jr_predictions *predictions, struct jr_query *query)
{
    static const struct jr_heading headings[] = {{"change", .type = JR_CELL_TEXT},
                                                 {"measured_ns", .type = JR_CELL_TIME},
                                                 {"predicted_ns", .type = JR_CELL_TIME},
                                                 {"certainty", .type = JR_CELL_TEXT},
                                                 {0}};
    struct jr_table table;
    jr_table_init(&table, headings, query->error);
    for (const struct jr_prediction *each = predictions->items; each < JR_END(*predictions); each++)
        JR_ADD_ROW(&table, jr_text_cell(each->change), jr_time_cell(predictor->measured_ns),
                   jr_time_cell(each->predicted_ns), jr_text_cell(jr_certainty_of(each)));
    if (options->format != JR_REPORT_TABLE) {
        (options->format == JR_REPORT_CSV ? jr_write_csv : jr_write_json)(output, &table,
                                                                          table.row_count);
    } else if (table.row_count == 0) {
        jr_print_text(output, "No method, statement, lock, pool or pause has 2% of the time.\n");
    } else {
        /* A change is there to be copied, so it is never shortened. */
        jr_write_aligned(output, &table, table.row_count,
                         (struct jr_screen){.width = SIZE_MAX / 2});
        write_notes(output, predictor, predictions, query);
    }
    jr_table_free(&table);
}

static struct jr_prediction_options options_for(const struct jr_ranking *ranking, size_t rank,
                                                bool of_tail, struct jr_query *query)
{
    struct jr_prediction_options options = {.naming = query->selection->methods,
                                            .most_demands = JR_MOST_DEMANDS};
    if (!of_tail) {
        options.executions = &ranking->slowest.items[rank - 1];
        options.count = 1;
        return options;
    }
    options.executions = ranking->sample.items;
    options.count = ranking->sample.count;
    if (ranking->sample.count < ranking->count) {
        const uint64_t slower = ranking->count - (ranking->count * 99 + 99) / 100;
        size_t p99 = jr_ranking_next_outer(ranking, 0);
        for (uint64_t i = 0; i < slower && p99 != 0; i++)
            p99 = jr_ranking_next_outer(ranking, p99);
        options.measured_ns = p99 != 0 ? ranking->slowest.items[p99 - 1].duration : 0;
        jr_query_warn(query, "the p99 is predicted from an even sample of %s",
                      jr_format_count(ranking->sample.count).text);
    }
    return options;
}

void jr_gains_write(struct jr_output *output, const struct jr_explain_options *options,
                    const jr_changes *changes, bool of_tail, struct jr_query *query)
{
    struct jr_chosen chosen;
    if (jr_explain_choose(&chosen, options, of_tail ? MOST_RANKED : options->rank, query)) {
        struct jr_predictor predictor;
        jr_predictions predictions = {0};
        if (jr_predictor_open(&predictor, query->trace,
                              options_for(&chosen.ranking, options->rank, of_tail, query),
                              query->error) &&
            (changes->count > 0
                 ? jr_predict(&predictor, changes->items, changes->count, false, &predictions)
                 : jr_find_gains(&predictor, &predictions)))
            write_predictions(output, options, &predictor, &predictions, query);
        jr_predictions_free(&predictions);
        jr_predictor_close(&predictor);
    }
    jr_chosen_free(&chosen);
}

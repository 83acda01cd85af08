/* The formats that programs read. */
#include "table/write.h"

#include "output/print.h"

static void put_number(struct jr_output *output, struct jr_cell cell)
{
    char *out = jr_output_reserve(output, JR_NUMBER_ROOM + 1);
    if (cell.number < 0)
        *out++ = '-';
    output->at = jr_put_decimal(out, jr_cell_magnitude(cell));
}

void jr_write_csv(struct jr_output *output, const struct jr_table *table, size_t rows)
{
    const enum jr_text_style style = jr_csv_style(output);
    const size_t last = table->column_count - 1;
    for (size_t i = 0; i <= last; i++)
        jr_print(output, "%s%c", table->columns[i].name, i < last ? ',' : '\n');
    for (size_t row = 0; row < rows && !jr_failed(output->error); row++) {
        const struct jr_cell *cells = jr_table_row(table, row);
        for (size_t i = 0; i <= last; i++) {
            struct jr_short_text spare;
            const struct jr_cell cell = jr_cell_as_text(cells[i], &spare);
            if (cell.type == JR_CELL_TEXT)
                jr_print_escaped(output, cell.text, style);
            else if (cell.type != JR_CELL_NONE)
                put_number(output, cell);
            jr_print_text(output, i < last ? "," : "\n");
        }
    }
}

void jr_write_json_cell(struct jr_json *json, const char *key, struct jr_cell cell)
{
    struct jr_short_text spare;
    cell = jr_cell_as_text(cell, &spare);
    if (cell.type == JR_CELL_TEXT)
        jr_json_text(json, key, cell.text);
    else if (cell.type == JR_CELL_NONE)
        jr_json_null(json, key);
    else
        jr_json_number(json, key, cell.number);
}

void jr_write_json(struct jr_output *output, const struct jr_table *table, size_t rows)
{
    struct jr_json json = {.output = output};
    jr_json_open(&json, NULL, '[');
    for (size_t row = 0; row < rows && !jr_failed(output->error); row++) {
        jr_json_new_line(&json);
        jr_json_open(&json, NULL, '{');
        for (size_t i = 0; i < table->column_count; i++)
            jr_write_json_cell(&json, table->columns[i].name, jr_table_row(table, row)[i]);
        jr_json_close(&json, '}');
        jr_json_new_line(&json);
    }
    jr_json_close(&json, ']');
    jr_print_text(output, "\n");
}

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

static void put_json_value(struct jr_output *output, struct jr_cell cell)
{
    struct jr_short_text spare;
    cell = jr_cell_as_text(cell, &spare);
    if (cell.type == JR_CELL_TEXT) {
        jr_print_text(output, "\"");
        jr_print_escaped(output, cell.text, JR_TEXT_JSON);
        jr_print_text(output, "\"");
    } else if (cell.type == JR_CELL_NONE) {
        jr_print_text(output, "null");
    } else {
        put_number(output, cell);
    }
}

void jr_write_json(struct jr_output *output, const struct jr_table *table, size_t rows)
{
    jr_print_text(output, rows > 0 ? "[\n" : "[");
    for (size_t row = 0; row < rows && !jr_failed(output->error); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            jr_print_text(output, i == 0 ? "{\"" : ",\"");
            jr_print_text(output, table->columns[i].name);
            jr_print_text(output, "\":");
            put_json_value(output, jr_table_row(table, row)[i]);
        }
        jr_print_text(output, row + 1 < rows ? "},\n" : "}\n");
    }
    jr_print_text(output, "]\n");
}

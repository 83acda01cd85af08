/* The reports in the page: the first rows of each, and those with the most in any one column. */
#ifndef JR_HTML_TABLES_H
#define JR_HTML_TABLES_H

#include "output/json.h"
#include "report/report.h"

#define JR_COUNT_REPORT(name) JR_PAGE_TABLE_##name,
enum {
    JR_REPORTS(JR_COUNT_REPORT) JR_PAGE_TABLES
};
#undef JR_COUNT_REPORT

/* Asks for every report. */
void jr_tables_prepare(struct jr_result results[JR_PAGE_TABLES]);
void jr_page_tables_write(const struct jr_result results[JR_PAGE_TABLES], struct jr_json *json);

#endif

/* One page that shows a trace in a browser. docs/page.md describes it. */
#ifndef JR_HTML_HTML_H
#define JR_HTML_HTML_H

#include "output/output.h"
#include "replay/replay.h"

/* The trace must be rewindable. `source` goes into the commands that the page suggests. */
bool jr_export_html(struct jr_trace *trace, struct jr_selection *selection,
                    const struct jr_trace_options *source, struct jr_output *output);

/* The page up to its data, as a C string that embed-page makes of the folder `page`. */
extern const unsigned char jr_html_page[];

#endif

/* Every record of the trace formats, declared once. */

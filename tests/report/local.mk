check_PROGRAMS += tests/report/test_histogram tests/report/test_table

tests_report_test_histogram_SOURCES = tests/report/test_histogram.c $(UNIT_MAIN)
tests_report_test_histogram_LDADD = lib/report/libreport.a $(READER_LIBS) $(CHECK_LIBS)

tests_report_test_table_SOURCES = tests/report/test_table.c $(UNIT_MAIN)
tests_report_test_table_LDADD = lib/report/libreport.a $(READER_LIBS) $(CHECK_LIBS)

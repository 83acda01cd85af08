/* The one call into libpaje. */
#ifndef JR_TOOLS_CHECK_LIBPAJE_H
#define JR_TOOLS_CHECK_LIBPAJE_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Simulates the Pajé file on standard input, prints what is wrong with it, and ends the process.
 * libpaje itself prints and exits on some errors, so this is for a child.
 */
__attribute__((noreturn)) void libpaje_judge_standard_input(void);

#ifdef __cplusplus
}
#endif

#endif

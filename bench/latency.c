/* Usage: latency MODEL SPECTRA COUNT predict|assess
 * Times single calls over COUNT spectra of raw doubles, and prints the median and p99 in seconds,
 * less the clock's own cost. */
#define _POSIX_C_SOURCE 199309L
#include <latentfit.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CALLS = 200000 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)(time.tv_sec % 1000) + 1e-9 * (double)time.tv_nsec;
}

static int rising(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

int main(int argc, char** argv) {
  static double times[CALLS], idle[CALLS];
  lf_model* model;
  lf_session* session;
  if (argc != 5 || lf_load(argv[1], &model) ||
      lf_session_create(model, NULL, lf_channels(model), &session))
    return 1;
  const size_t channels = lf_channels(model), count = (size_t)atoi(argv[3]);
  double* spectra = malloc(count * channels * sizeof *spectra);
  if (fread(spectra, channels * sizeof *spectra, count, fopen(argv[2], "rb")) != count) return 1;
  for (size_t i = 0; i < CALLS; ++i) {
    const double* spectrum = spectra + i % count * channels;
    double value;
    lf_assessment assessment;
    const double before = now(), start = now();
    argv[4][0] == 'p' ? lf_predict(session, spectrum, &value)
                      : lf_assess(session, spectrum, &assessment);
    times[i] = now() - start;
    idle[i] = start - before;
  }
  qsort(times, CALLS, sizeof *times, rising);
  qsort(idle, CALLS, sizeof *idle, rising);
  printf("%g %g\n", times[CALLS / 2] - idle[CALLS / 2], times[CALLS / 100 * 99] - idle[CALLS / 2]);
  return 0;
}

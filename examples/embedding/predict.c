/* Usage: predict MODEL < spectra.txt
 * Reads spectra as numbers with white space between them, and prints a line for each: the verdict,
 * T2, Q, and then the values with their intervals, or the probabilities and the class. */
#include <latentfit.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  static const char* const verdicts[] = {"ok", "out-of-range", "outlier", "invalid"};
  lf_model* model = NULL;
  lf_session* session = NULL;
  if (argc != 2) {
    fprintf(stderr, "usage: predict MODEL < spectra.txt\n");
    return 2;
  }
  if (lf_load(argv[1], &model) != LF_OK ||
      lf_session_create(model, NULL, lf_channels(model), &session) != LF_OK) {
    fprintf(stderr, "%s\n", lf_last_error());
    lf_model_free(model);
    return 1;
  }
  double* spectrum = malloc(lf_channels(model) * sizeof *spectrum);
  for (size_t read = 0; spectrum && scanf("%lf", &spectrum[read]) == 1;) {
    if (++read < lf_channels(model)) continue;
    read = 0;
    lf_assessment result;
    lf_assess(session, spectrum, &result);
    printf("%s %.17g %.17g", verdicts[result.verdict], result.t2, result.q);
    for (size_t k = 0; k < lf_responses(model); ++k) {
      printf(" %.17g", result.value[k]);
      if (!lf_classes(model)) printf(" %.17g %.17g", result.lower[k], result.upper[k]);
    }
    if (result.likeliest >= 0) {
      char key[32];
      snprintf(key, sizeof key, "response.%d.name", result.likeliest);
      printf(" %s", lf_metadata(model, key));
    }
    printf("\n");
  }
  free(spectrum);
  lf_session_free(session);
  lf_model_free(model);
  return 0;
}

/* latentfit: run and build spectroscopic calibrations from C99.
 *
 * Matrices are row-major doubles, with a row per spectrum. Every function that can fail returns an
 * lf_status, and lf_last_error() then names the cause. Nothing throws, aborts or prints.
 *
 * A model never changes, so any number of threads may use it at once, each with its own lf_session.
 */
#ifndef LATENTFIT_H
#define LATENTFIT_H

#include <stddef.h>

#if defined(_WIN32) && defined(LF_BUILDING_SHARED)
#define LF_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define LF_API __attribute__((visibility("default")))
#else
#define LF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum lf_status {
  LF_OK = 0,
  LF_BAD_ARGUMENT = 1,
  LF_BAD_MODEL = 2, /* damaged, truncated, oversized, or from a newer version */
  LF_FILE_ERROR = 3,
  LF_OUT_OF_MEMORY = 4,
  LF_BAD_SPECTRUM = 5, /* lf_predict could not compute a value, and wrote NaN */
  LF_INTERNAL_ERROR = 6
} lf_status;

/* The cause of this thread's latest failure, valid until its next one. */
LF_API const char* lf_last_error(void);
LF_API const char* lf_version(void);
/* Threads for fitting and for batches; 0 restores the default. With 1, none is ever started. */
LF_API lf_status lf_set_num_threads(int count);

/* ---- Models ---- */

typedef struct lf_model lf_model;

/* Paths are UTF-8 on Windows. On failure *model is NULL. */
LF_API lf_status lf_load(const char* path, lf_model** model);
LF_API lf_status lf_load_memory(const void* bytes, size_t size, lf_model** model);
/* A failed save leaves an earlier file whole. */
LF_API lf_status lf_save(const lf_model* model, const char* path);
/* Accepts NULL. Sessions keep what they need, so they may outlive their model. */
LF_API void lf_model_free(lf_model* model);

/* These give 0 or NULL for a NULL model. Pointers live as long as the model. */
LF_API size_t lf_channels(const lf_model* model);
LF_API size_t lf_responses(const lf_model* model);
LF_API size_t lf_components(const lf_model* model);
/* 0 unless the model is a classifier. Its responses are then the classes, named as responses are,
 * and its values their probabilities. */
LF_API size_t lf_classes(const lf_model* model);
/* NULL if the model was calibrated without an axis. */
LF_API const double* lf_axis(const lf_model* model);
/* UTF-8 text, or NULL. Keys include "response.0.name", "response.0.unit" and "created". */
LF_API const char* lf_metadata(const lf_model* model, const char* key);

/* ---- One spectrum at a time. These calls allocate nothing. ---- */

typedef struct lf_session lf_session;

/* `axis` is the instrument's, of `channels` values. If it is the model's axis backwards, spectra
 * are read backwards; any other axis is refused. NULL checks the number of channels alone. */
LF_API lf_status lf_session_create(const lf_model* model, const double* axis, size_t channels,
                                   lf_session** session);
LF_API void lf_session_free(lf_session* session);

/* Writes a value per response. It does not judge the spectrum: lf_assess does. */
LF_API lf_status lf_predict(lf_session* session, const double* spectrum, double* values);

typedef enum lf_verdict {
  LF_VERDICT_OK = 0,
  LF_VERDICT_OUT_OF_RANGE = 1, /* an ordinary spectrum, but a value outside the calibrated range */
  LF_VERDICT_OUTLIER = 2,      /* unlike the calibration spectra: do not trust the values */
  LF_VERDICT_INVALID = 3       /* nothing could be computed, and all numbers are NaN */
} lf_verdict;

enum lf_reason {
  LF_REASON_INVALID = 1,
  LF_REASON_CLIPPED = 2, /* flat or saturated */
  LF_REASON_T2 = 4,
  LF_REASON_Q = 8,
  LF_REASON_NEIGHBOR = 16,
  LF_REASON_RANGE = 32,
  LF_REASON_NO_CLASS = 64 /* far from the centre of its likeliest class */
};

typedef struct lf_assessment {
  lf_verdict verdict;
  unsigned reasons; /* lf_reason bits */
  double t2, q, leverage, neighbor;
  /* One per response, in the session's memory until its next call. */
  const double *value, *lower, *upper;
  int likeliest; /* the class with the highest probability; -1 if invalid or not a classifier */
} lf_assessment;

/* A bad spectrum is a verdict, not a failure. */
LF_API lf_status lf_assess(lf_session* session, const double* spectrum, lf_assessment* result);

/* ---- Building models ---- */

typedef struct lf_data {
  size_t rows, channels, responses;
  const double* x;    /* rows x channels */
  const double* y;    /* rows x responses */
  const double* axis; /* channels, or NULL. Only lf_calibrate reads it */
  const int* ids;     /* rows, or NULL. Rows with the same id stay in one fold */
} lf_data;

enum lf_scale { LF_SCALE_NONE = 0, LF_SCALE_X = 1, LF_SCALE_XY = 2 };

/* Plain PLS. Writes responses x channels coefficients, and an intercept per response. */
LF_API lf_status lf_fit(const lf_data* data, size_t components, int scale, double* coefficients,
                        double* intercepts);

/* Deals the samples into `folds` interleaved folds, or leaves out one at a time if that is 0.
 * Rows with identical spectra leave together.
 * Writes components x responses RMSECV and, unless NULL, components x rows x responses predictions.
 */
LF_API lf_status lf_cross_validate(const lf_data* data, size_t components, int scale, size_t folds,
                                   double* rmsecv, double* predictions);

/* Each kind of preprocessing, and its parameters. */
enum lf_step_kind {
  LF_STEP_RANGES = 1,     /* low, high, low, high, ... */
  LF_STEP_RESAMPLE = 2,   /* the new axis */
  LF_STEP_ABSORBANCE = 3, /* the reading of full transmission: 1 or 100 */
  LF_STEP_SNV = 4,        /* none */
  LF_STEP_EMSC = 5,       /* polynomial order (0 is MSC); then a reference, or none to learn it */
  LF_STEP_DETREND = 6,    /* polynomial order */
  LF_STEP_SAVITZKY_GOLAY = 7, /* window, polynomial order, derivative */
  LF_STEP_GAP_SEGMENT = 8,    /* derivative, gap, segment */
  LF_STEP_NORMALIZE = 9,      /* 1 or 2 for that norm, or 0 for the largest size */
  LF_STEP_ASLS = 10,          /* smoothness, asymmetry, most iterations */
  LF_STEP_CHANNELS = 11,      /* the numbers of those to keep, rising, from 0 */
  LF_STEP_LOW_RANK = 12,      /* direct standardisation; see docs/model-format.md */
  LF_STEP_BANDED = 13,        /* piecewise direct standardisation; likewise */
  /* These come last, and learn from y in each fold. */
  LF_STEP_SELECT_VIP = 14,       /* the lowest VIP to keep */
  LF_STEP_SELECT_JACKKNIFE = 15, /* the level of the test */
  LF_STEP_SELECT_INTERVALS = 16  /* the number of intervals, and the most to keep */
};

typedef struct lf_step {
  int kind;
  size_t count;
  const double* parameters;
} lf_step;

enum lf_rule { LF_RULE_MIN = 0, LF_RULE_ONE_SE = 1, LF_RULE_F_TEST = 2 };
enum lf_limits { LF_LIMITS_CV = 0, LF_LIMITS_JM = 1, LF_LIMITS_CHISQ = 2, LF_LIMITS_DDMOMENTS = 3 };

/* As the arguments of calibrate() in Python. Start from lf_default_options(). */
typedef struct lf_options {
  const lf_step* steps;
  size_t step_count;
  size_t n_components; /* 0 to choose by `rule` */
  size_t max_components;
  size_t folds; /* interleaved */
  int rule, scale, limits;
  double level, alpha;
  const char* const* metadata; /* key, text, key, text, ..., NULL; or NULL */
} lf_options;

LF_API lf_options lf_default_options(void);

/* NULL options are the defaults. Rows with identical spectra stay in one fold too. */
LF_API lf_status lf_calibrate(const lf_data* data, const lf_options* options, lf_model** model);

/* Of one response, from the calibration; NaN if there is no such response. */
LF_API double lf_rmsecv(const lf_model* model, size_t response);

#ifdef __cplusplus
}
#endif

#endif

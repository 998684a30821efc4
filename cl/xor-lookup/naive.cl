// The four loops as they stand, with only the outermost one parallel: n work-items in all, of
// which the first has by far the most to do.

double look_up(__global const int* w, __global const double* c, int n, int key) {
  int low = 0;
  int high = n - 1;
  while (low <= high) {
    const int middle = (low + high) / 2;
    if (w[middle] == key) return c[middle];
    if (w[middle] < key) {
      low = middle + 1;
    } else {
      high = middle - 1;
    }
  }
  return 0;
}

int orderings(int i, int j, int k, int l) {
  if (i == l) return 1;
  if (i == k || j == l) return 4;
  if (i == j && k == l) return 6;
  if (i == j || j == k || k == l) return 12;
  return 24;
}

__kernel void add_terms(__global const int* w, __global const double* c, int n,
                        __global double* partial) {
  const int i = get_global_id(0);
  if (i >= n) return;

  double sum = 0;
  for (int j = i; j < n; ++j) {
    for (int k = j; k < n; ++k) {
      for (int l = k; l < n; ++l) {
        const double ijk = look_up(w, c, n, w[i] ^ w[j] ^ w[k]);
        if (ijk == 0) continue;
        const double ikl = look_up(w, c, n, w[i] ^ w[k] ^ w[l]);
        if (ikl == 0) continue;
        const double jkl = look_up(w, c, n, w[j] ^ w[k] ^ w[l]);
        if (jkl == 0) continue;
        const double ijl = look_up(w, c, n, w[i] ^ w[j] ^ w[l]);
        sum += orderings(i, j, k, l) * c[i] * c[j] * c[k] * c[l] * ijk * ikl * jkl * ijl;
      }
    }
  }
  partial[i] = sum;
}

__kernel void finish(__global const double* partial, int n, __global double* answer) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += partial[i];
  *answer = -log2(sum);
}

// The sum of xor-lookup.toml, with three gains that the native baseline has too.
//
// 1. A table with an entry for each XOR replaces the binary search.
// 2. Equal indices cancel in an XOR, which leaves those terms as plain squares:
//      c[i]^8                                  for each i,
//      14 (c[i] c[j])^4                        for each i < j (m is 4, 6 and 4),
//      36 (c[i] c[j] c[k] L(i,j,k))^2          for each i < j < k (m is 12, three times).
// 3. A term with i < j < k < l is 0 unless both L(i,j,k) and L(i,j,l) are not. So each (i, j) first
//    lists its hits, the k > j with such a factor, and then visits only the pairs of hits.
//
// With TOGETHER, a group shares each list, as a GPU likes. Without, a group's first work-item does
// it all, with no barrier and no branch on the data, as a CPU likes. It finds the hits in a table
// of bytes behind the first, which fits the first-level cache.

// One work-item an entry, so that none has to wait for the table to be cleared.
__kernel void fill_table(__global const int* w, __global const double* c, int n,
                         __global double* table) {
  const int key = get_global_id(0);
  if (key >= TABLE_SIZE) return;
  int first = 0;
  for (int count = n; count > 1; count -= count / 2) {
    if (w[first + count / 2] <= key) first += count / 2;
  }
  table[key] = w[first] == key ? c[first] : 0;
  if (!TOGETHER) ((__global uchar*)(table + TABLE_SIZE))[key] = w[first] == key;
}

// Gives work-item 0 the sum of `value` over its group, which may be of any size.
double add_over_group(double value, __local double* values) {
  const int id = get_local_id(0);
  values[id] = value;
  for (int count = get_local_size(0); count > 1;) {
    const int kept = (count + 1) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id + kept < count) values[id] += values[id + kept];
    count = kept;
  }
  return values[id];
}

double square(double x) { return x * x; }

#if TOGETHER

__kernel void add_terms(__global const int* restrict w, __global const double* restrict c, int n,
                        __global const double* restrict table, int slices,
                        __global double* restrict partial, __local int* hit_keys,
                        __local double* hit_factors) {
  const uint lane = get_local_id(0);
  const uint lanes = get_local_size(0);
  const int j = get_group_id(0) / slices;
  const int slice = get_group_id(0) % slices;
  const int key_j = w[j];

  __local uint hits_so_far;  // over all i, which saves clearing it
  if (lane == 0) hits_so_far = 0;
  uint earlier_hits = 0;
  double sum = lane == 0 && slice == 0 ? square(square(square(c[j]))) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = slice; i < j; i += slices) {
    const int key_i = w[i];
    const double both = c[i] * c[j];
    double squares = 0;
    for (int k = j + 1 + lane; k < n; k += lanes) {
      const int key_k = w[k];
      const double factor = c[k] * table[key_i ^ key_j ^ key_k];
      if (factor == 0) continue;
      const uint hit = atomic_inc(&hits_so_far) - earlier_hits;
      hit_keys[hit] = key_k;
      hit_factors[hit] = factor;
      squares += square(factor);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // With the hits in a ring, each meets its next neighbour, then the one after, and so on until
    // every pair has met once. Their order does not matter: a term is symmetric in k and l.
    const uint hits = hits_so_far - earlier_hits;
    double products = 0;
    for (uint pair = lane; pair < hits * (hits - 1) / 2; pair += lanes) {
      const uint k = pair % hits;
      const uint ahead = k + 1 + pair / hits;
      const uint l = ahead < hits ? ahead : ahead - hits;
      const int keys = hit_keys[k] ^ hit_keys[l];
      const double ikl = table[key_i ^ keys];
      if (ikl != 0) products += hit_factors[k] * hit_factors[l] * ikl * table[key_j ^ keys];
    }
    earlier_hits += hits;
    sum += both * (24 * products + 36 * both * squares);
    if (lane == 0) sum += 14 * square(square(both));
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  sum = add_over_group(sum, hit_factors);
  if (lane == 0) partial[get_group_id(0)] = sum;
}

#else

__kernel void add_terms(__global const int* restrict w, __global const double* restrict c, int n,
                        __global const double* restrict table, int slices,
                        __global double* restrict partial, __local int* restrict hit_keys,
                        __local double* restrict hit_factors) {
  if (get_local_id(0) != 0) return;
  // A thread is handed many neighbouring groups at once, so they should mix cheap j with dear.
  const int j = get_group_id(0) % n;
  const int slice = get_group_id(0) / n;
  const long key_j = w[j];
  __global const uchar* is_key = (__global const uchar*)(table + TABLE_SIZE);

  double sum = slice == 0 ? square(square(square(c[j]))) : 0;
  for (int i = slice; i < j; i += slices) {
    const long key_i = w[i];
    const double both = c[i] * c[j];
    long hits = 0;
#pragma unroll 4
    for (int k = j + 1; k < n; ++k) {
      hit_keys[hits] = k;  // kept only if it hits; made a key below
      hits += is_key[key_i ^ key_j ^ w[k]];
    }

    double squares = 0;
    double products = 0;
    for (int l = 0; l < hits; ++l) {
      const long key_l = w[hit_keys[l]];
      const double factor = c[hit_keys[l]] * table[key_i ^ key_j ^ key_l];
      double earlier = 0;
#pragma unroll 2
      for (int k = 0; k < l; ++k) {
        const long keys = hit_keys[k] ^ key_l;
        earlier += hit_factors[k] * table[key_i ^ keys] * table[key_j ^ keys];
      }
      products += factor * earlier;
      squares += square(factor);
      hit_keys[l] = key_l;
      hit_factors[l] = factor;
    }
    sum += both * (24 * products + 36 * both * squares) + 14 * square(square(both));
  }
  partial[get_group_id(0)] = sum;
}

#endif

// Runs as one group.
__kernel void finish(__global const double* partial, int count, __global double* answer,
                     __local double* values) {
  const int items = get_local_size(0);
  double sum = 0;
  int i = get_local_id(0);
  for (; i + 3 * items < count; i += 4 * items) {  // four loads in flight at once
    sum += (partial[i] + partial[i + items]) + (partial[i + 2 * items] + partial[i + 3 * items]);
  }
  for (; i < count; i += items) sum += partial[i];
  sum = add_over_group(sum, values);
  if (get_local_id(0) == 0) *answer = -log2(sum);
}

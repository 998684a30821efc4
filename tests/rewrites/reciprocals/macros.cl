// arguments: floats(n, 0.5, 2), floats(n), n
// tolerance: 1e-5
// options: "-DFROM_OPTIONS=5*3"
#define LOOSE 3 * 2
#define PLUS_ONE + 1
#define THIRD_OF(x) x / 3
#define TWICE(x) (x + x)
#define STEP sum = sum / 7;
#define ALIAS SCALED
#define SCALED(x) x / 5 + 1
#define CHECKED(statement) do { if (i < n) { statement; } } while (0)
#define NAMED(stem) stem##_value

typedef struct { float weight; float2 place; } Point;
enum { FIVE = 5 };

// What a macro makes may be replaced only where its use is the whole of it.
__kernel void test(__global const float* x, __global float* y, int n) {
  int i = get_global_id(0);
  union { float real; uint bits; } first = {.real = x[0]};
  Point point = {.weight = 2, .place = (float2)(1.5f)};
  float sum = first.real / LOOSE + 1 / sqrt(x[0]) / FROM_OPTIONS, old_value = 4;
  sum += sum / 3 PLUS_ONE + THIRD_OF(sum + 2) + ALIAS(sum);
  STEP
  sum += TWICE(sum / 9) * NAMED(old) / FIVE + as_float(first.bits) / sizeof(float3) / 3;
  switch (i % 3) {
    case 0: sum/=3; break;
    default: sum = - -sum / -(-11);
  }
  for (int k = 0;;) if (k++ > 1 || (sum /* a / b */ / /* c */ 13) < 1e9f) break;
  sum += ((float4)(sum) / 6).wzyx.lo.y + point.place.yx.s0 / (7);
  CHECKED(y[i] = sum / 17);
}

__constant float weights[4] = {0.5f, 1.25f, 3.0f, 1e10f};
__constant char greeting[] = "a;b//c\"d/*";

extern float elsewhere(float);

__attribute__((noinline)) float weigh(float x) { return x * x + weights[(int)x & 3]; }

__kernel void accumulate(__global float *values, int count) {
  int lane = __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  for (int i = 0; i < count; i++) {
    if (values[i + lane] > 0)
      sum += weigh(values[i]);
    else
      sum -= elsewhere(sum);
  }
  values[lane] = sum + greeting[count];
}

__kernel void clamp_low(__global int *values, int least) {
  int lane = __builtin_amdgcn_workitem_id_x();
  values[lane] = values[lane] < least ? least * 1000003 : lane;
}

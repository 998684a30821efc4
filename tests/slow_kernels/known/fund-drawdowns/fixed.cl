// Final wealth and largest drawdown of each fund from its daily returns, net of a fee.
typedef struct {
    float wealth, peak, worst;
} Account;

inline void book_day(Account *a, float gain, float fee)
{
    a->wealth *= 1.0f + gain - fee;
    a->peak = fmax(a->peak, a->wealth);
    a->worst = fmax(a->worst, a->peak - a->wealth);
}

__kernel void drawdowns(__global const float *returns, __global const float *fees,
                        __global float2 *result, int funds, int days)
{
    int f = get_global_id(0);
    if (f >= funds)
        return;
    Account a = {1.0f, 1.0f, 0.0f};
    float fee = fees[f];
    for (int d = 0; d < days; d++) {
        float gain = returns[d * funds + f];
        book_day(&a, gain, fee);
    }
    result[f] = (float2)(a.wealth, a.worst);
}

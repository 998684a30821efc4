// Price and Macaulay duration of amortising bonds that pay every month.
typedef struct {
    float coupon, yield, repayment, spread;
} Bond;

__kernel void duration(__global const Bond *bonds, __global float2 *result, int n, int months)
{
    int i = get_global_id(0);
    if (i >= n)
        return;
    Bond b = bonds[i];
    float growth = 1.0f + (b.yield + 0.1f * b.spread) / 12.0f;
    float interest = b.coupon / 12.0f, repaid = 0.1f * b.repayment;
    float balance = 100.0f, price = 0.0f, weighted = 0.0f;
    for (int m = 1; m <= months; m++) {
        float principal = m == months ? balance : balance * repaid;
        float cash = balance * interest + principal;
        float present = cash / pow(growth, (float)m);
        price += present;
        weighted += m * present;
        balance -= principal;
    }
    result[i] = (float2)(price, weighted / (12.0f * price));
}

long work(void);

int main(void)
{
    return work() == 0;
}

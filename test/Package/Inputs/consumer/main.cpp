void launch(int *Data);

int main() { launch(nullptr); }

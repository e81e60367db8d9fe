#include "tests/support/harness.h"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    wg::test::isolateEachTest();
    return RUN_ALL_TESTS();
}

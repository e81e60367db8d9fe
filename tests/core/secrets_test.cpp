#include "core/base/text.h"
#include "core/model/secrets.h"
#include "core/run/launch/run_checks.h"
#include "tests/support/harness.h"
#include "tests/support/properties.h"

#include <fmt/format.h>

namespace wg::test {
namespace {

std::vector<std::string> wordsOf(std::string_view line) {
    return splitShellWords(line).value();
}

TEST(Secrets, AreMaskedInArgumentsAndInWholeLinesAlike) {
    // "@@" is the secret.
    for (const std::string line : {"--api-key=@@ --size 4096",
                                   "--password @@ input.txt",
                                   "-password @@",
                                   "--hf_token @@",
                                   "--wandb-key @@",
                                   "--clientSecret=@@",
                                   "HF_TOKEN=@@",
                                   "HF_TOKEN_READ=@@",
                                   "AWS_SECRET_ACCESS_KEY=@@",
                                   "PGPASSWORD=@@",
                                   "DB_PASS=@@",
                                   "OPENAI_API_KEY_2=@@",
                                   "+wandb.api_key=@@ lr=0.1",
                                   "--env=GITHUB_TOKEN=@@",
                                   "-u alice:@@",
                                   "--use_auth_token @@",
                                   "--with-password @@",
                                   "--api-keys=@@",
                                   "OPENAI_API_KEYS=@@",
                                   "GITHUB_TOKEN_CI=@@",
                                   "--token_hf @@",
                                   "--wandbkey @@",
                                   "--acme-token @@",
                                   "ACME_TOKEN_CI=@@",
                                   "-H x-api-key:@@",
                                   "--export=ALL,HF_TOKEN=@@,STEPS=1",
                                   "-c 'export HF_TOKEN=@@; python train.py'",
                                   "-euxc 'TOKEN=@@ python train.py --lr 3'",
                                   "postgres://@@@db.example:5432/runs",
                                   "--repo=https://@@@git.example/a.git",
                                   "'https://blob.example/w.bin?sv=2024&sig=@@&se=1'",
                                   "'https://api.example/v1?token=@@&n=2'",
                                   "-H 'Authorization: @@'",
                                   "-H X-Api-Key:@@",
                                   R"(--config '{"api_key": "@@", "batch": 8}')",
                                   "-c 'HF_TOKEN=@@ python train.py --steps 5'",
                                   R"(-c 'serve --token '\''@@'\'' --port 80')",
                                   R"(-c 'HF_TOKEN='\''@@'\'' serve')",
                                   "-c 'serve --token @@ --port 80'"}) {
        const std::string secret = line.starts_with("postgres") ? "admin:madeUp/+1" : "madeUp/+1";
        const std::string given = replaced(line, "@@", line.starts_with("--repo") ? "madeUp1" : secret);
        const std::string wanted = replaced(line, "@@", kRedacted);
        EXPECT_EQ(SecretMask().maskWords(wordsOf(given)), wordsOf(wanted));
        EXPECT_EQ(SecretMask().maskText(given), wanted);
    }
}

TEST(Secrets, AreAllMaskedWhereAnOptionTakesSeveral) {
    for (const auto& [given, wanted] : std::vector<std::pair<std::string, std::string>>{
             {"--api-keys alpha beta _gamma --port 80", "--api-keys REDACTED REDACTED REDACTED --port 80"},
             {"--api-key one made0up1key2of3many resnet50", "--api-key REDACTED REDACTED resnet50"},
             {"--api-key one averylongmodelname.pt", "--api-key REDACTED averylongmodelname.pt"},
             {"--api-keys=alpha,beta input", "--api-keys=REDACTED input"},
             {"-c 'serve --api-keys alpha beta; echo done'", "-c 'serve --api-keys REDACTED REDACTED; echo done'"},
             {"-c 'serve --api-keys alpha && echo done'", "-c 'serve --api-keys REDACTED && echo done'"},
             {R"(--api-keys 'al pha' 'be ta' gamma)", R"(--api-keys 'REDACTED' 'REDACTED' REDACTED)"},
             {R"(-c 'serve --api-keys "alpha" beta "gam ma"' input)",
              R"(-c 'serve --api-keys "REDACTED" REDACTED "REDACTED"' input)"},
             {R"(-c "serve --api-keys 'alpha' \"beta\" gamma" input)",
              R"(-c "serve --api-keys 'REDACTED' \"REDACTED\" REDACTED" input)"},
             {R"(-c 'serve --api-keys '\''alpha'\'' '\''be ta'\''' input)",
              R"(-c 'serve --api-keys '\''REDACTED'\'' '\''REDACTED'\''' input)"},
             {"--stop-tokens alpha beta", "--stop-tokens alpha beta"}}) {
        EXPECT_EQ(SecretMask().maskWords(wordsOf(given)), wordsOf(wanted));
        EXPECT_EQ(SecretMask().maskText(given), wanted);
        EXPECT_EQ(SecretMask().maskText(wanted), wanted);
    }
}

TEST(Secrets, OrdinaryArgumentsStayReadable) {
    const std::string line =
        "-u train.py --max-tokens 512 --tokenizer gpt2 --eos-token '</s>' --num-experts-per-token 2 --key-dim 64 "
        "--sort-key loss "
        "--json-key text --author smith --passes 3 --pass 2 --keyframes 10 --monkey see --password-file "
        "/run/secrets/db --key "
        "./tls.pem --use-auth-token data.csv --token --verbose --auth none --signature serving_default --user "
        "1000:1000 "
        "--video-key observation.images --monitor_key val/loss --class_token person --lang_token en_XX --prng-key "
        "123456 "
        "--warmup-pass 1000 -u runs/10:30:00/train.py docker://ubuntu:latest@sha256:0abc docker login "
        "registry1.example "
        "TOKENIZERS_PARALLELISM=false PWD=/home/alice/NeMo SSH_AUTH_SOCK=/tmp/agent "
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/Key.json "
        "ssh://git@git.example/a.git tcp://10.0.0.1:29500 'http://[::1]:80/a@b' https://hub.example/m@v2 hf_transfer "
        "sk-learn 0123456789abcdef0123456789abcdef01234567 registry.example/token:latest";
    EXPECT_EQ(SecretMask().maskWords(wordsOf(line)), wordsOf(line));
    EXPECT_EQ(SecretMask().maskText(line), line);
}

TEST(Secrets, AreKnownByTheirShapeAndWhereverALearntOneTurnsUp) {
    EXPECT_EQ(SecretMask().maskText("login hf_" + std::string(34, 'x') + " now"), "login REDACTED now");
    const std::string login = "wandb login " + std::string(40, 'f');
    EXPECT_EQ(SecretMask().maskText(login), "wandb login REDACTED");
    EXPECT_EQ(SecretMask().maskWords(wordsOf(login)), wordsOf("wandb login REDACTED"));
    EXPECT_EQ(SecretMask().maskText("ACME_KEY=plain --hf-token plain --pass plain"),
              "ACME_KEY=REDACTED --hf-token REDACTED --pass REDACTED");
    EXPECT_EQ(maskFor({.environment = {"PWD=/home/NeMo", "DB_PASSWORD=pytorch"}})
                  .maskText("/home/NeMo/pytorch/app -p pytorch"),
              "/home/NeMo/pytorch/app -p REDACTED");
    const SecretMask mask =
        maskFor({.arguments = {"--password", "made up words"}, .environment = {"API_TOKEN=madeUp"}});
    EXPECT_EQ(mask.maskText("app --password made up words madeUp -pmadeUp madeUpward"),
              "app --password REDACTED REDACTED -pREDACTED madeUpward");
    EXPECT_EQ(mask.maskOutput("next token: the; Namespace(t='madeUp', api_key='other', n=3)"),
              "next token: the; Namespace(t='REDACTED', api_key='REDACTED', n=3)");
}

TEST(Secrets, NoValueOfASecretOptionSurvivesQuotingAndMaskingAgainChangesNothing) {
    EXPECT_TRUE(rc::check([] {
        const auto pieces = rc::gen::element<std::string>("'", "\"", " ", "=", ":", "://", "@", "\\", "&", "?", "-",
                                                          "--token", "x", "\n");
        const auto noise = [&] {
            return fmt::to_string(fmt::join(*rc::gen::container<std::vector<std::string>>(pieces), ""));
        };
        const std::string value = "madeUp" + noise() + "madeUp";
        const std::vector<std::string> words{"--password", value, "--api-key=" + value};
        RC_ASSERT(shellWords(SecretMask().maskWords(words)) == "--password REDACTED --api-key=REDACTED");
        RC_ASSERT(SecretMask().maskText(shellWords(words)).find("madeUp") == std::string::npos);
        const std::string masked = spool::maskUrls(noise());
        RC_ASSERT(spool::maskUrls(masked) == masked);
    }));
}

} // namespace
} // namespace wg::test

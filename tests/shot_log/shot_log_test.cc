#include "client/cli/shot_log.h"

#include <random>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace deadeye {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// The shots as "velocity: positions | ...", or the error.
std::string Read(const std::string& text) {
  const auto shots = ParseShotLog(text);
  if (!shots.ok()) return std::string(shots.status().message());
  const auto spell = [](Vec3 v) { return absl::StrCat("(", v.x, " ", v.y, " ", v.z, ")"); };
  std::string spelled;
  for (const TestShot& shot : *shots) {
    absl::StrAppend(&spelled, spelled.empty() ? "" : " | ", spell(shot.launch_velocity), ":");
    for (const Vec3 position : shot.positions) spelled += spell(position);
  }
  return spelled;
}

const std::string kHeader = "shot,tick,x,y,z,vx,vy,vz\n";
const std::string kRows =
    "1,0,0,2,0,20,10.5,-1\n"
    "1,1,0.25,2.5,-0.125,,,\n"
    "2,0,0,2,0,5,6,7\n"
    "2,1,1,3,4,,,\n";
const std::string kLog = kHeader + kRows;
const std::string kShots = "(20 10.5 -1):(0 2 0)(0.25 2.5 -0.125) | (5 6 7):(0 2 0)(1 3 4)";

std::string With(std::initializer_list<std::pair<absl::string_view, absl::string_view>> changes) {
  return absl::StrReplaceAll(kLog, changes);
}

TEST(ShotLog, ReadsAnySeparatorAndDecimalMark) {
  EXPECT_EQ(Read(kLog), kShots);
  for (const char* separator : {";", "\t", "|", " ; ", "  "}) {
    EXPECT_EQ(Read(With({{",", separator}})), kShots) << separator;
    EXPECT_EQ(Read(With({{",", separator}, {".", ","}})), kShots) << separator;
  }
  EXPECT_EQ(Read("sep=;\n" + With({{",", ";"}})), kShots);
}

TEST(ShotLog, ReadsQuotedCells) {
  EXPECT_EQ(Read('"' + With({{",", "\",\""}, {"\n", "\"\n\""}, {".", ","}}) + '"'), kShots);
  EXPECT_EQ(Read("note,x,y,vx,vy\n\"a \"\"b\"\",\nc\",1,2,3,4\n5\" gun,5,6\n"),
            "(3 4 0):(1 2 0)(5 6 0)");
}

TEST(ShotLog, ReadsAnyLineEndAndAByteOrderMark) {
  EXPECT_EQ(Read("\ufeff" + With({{"\n", "\r\n"}})), kShots);
  EXPECT_EQ(Read(With({{"\n", "\r"}})), kShots);
  EXPECT_EQ(Read(kLog.substr(0, kLog.size() - 1)), kShots);
}

TEST(ShotLog, SkipsWhatIsNotData) {
  EXPECT_EQ(Read("\"Test shots; x, y, z in metres\n\n" + kLog), kShots);
  EXPECT_EQ(Read(With({{"\n", "\n\n,,,\n# a, b\n"}}) + "Total,2,1,9,4,25,16,6\nEnd of log\n"),
            kShots);
  EXPECT_EQ(Read(kHeader + ",,m,m,m,m/s,m/s,m/s\n" + kRows), kShots);
  EXPECT_EQ(Read(With({{"2,0,0,2", kHeader + "2,0,0,2"}})), kShots);
}

TEST(ShotLog, KnowsCommonColumnNames) {
  for (const char* header : {
           "SHOT,Tick,X,Y,Z,VX,VY,VZ",
           "Shot #,Frame,Pos X (m),Pos Y (m),Pos Z (m),Vel X (m/s),Vel Y (m/s),Vel Z (m/s)",
           "shot_id,step,position.x,position.y,position.z,launch_vx,launch_vy,launch_vz",
           "run,time [s],px,py,pz,v0x,v0y,v0z",
           "# trial,t,x_px,y_px,z_px,linearVelocityX,linearVelocityY,linearVelocityZ",
       }) {
    EXPECT_EQ(Read(header + ("\n" + kRows)), kShots) << header;
  }
}

TEST(ShotLog, TakesColumnsInAnyOrderAmongOthers) {
  EXPECT_EQ(Read(",vy,target_x,y,max,vx,x,time_step,launch_vx,launch_vy\n0,9,9,2,9,9,1,9,3,4\n"),
            "(3 4 0):(1 2 0)");
}

TEST(ShotLog, TellsShotsApartWithoutNames) {
  const std::string shots = "(1 2 0):(0 0 0)(1 1 0) | (3 4 0):(0 0 0)(2 2 0)";
  EXPECT_EQ(Read("tick,x,y,vx,vy\n0,0,0,1,2\n1,1,1,1,1\n0,0,0,3,4\n1,2,2,3,3\n"), shots);
  EXPECT_EQ(Read("x,y,vx,vy\n0,0,1,2\n1,1\n0,0,3,4\n2,2\n"), shots);
  EXPECT_EQ(Read("x,y,vx,vy\n0,0,1,2\n1,1,1,2\n0,0,3,4\n2,2,3,4\n"), shots);
  EXPECT_EQ(Read("x,y,vx,vy\n0,0,1,2\n1,1,1,1\n2,1,1,0\n"), "(1 2 0):(0 0 0)(1 1 0)(2 1 0)");
}

TEST(ShotLog, GathersShotsThatFlewTogetherOrWereSorted) {
  EXPECT_EQ(Read("shot,tick,x,y,vx,vy\na,71,1,1\nb,71,2,2\na,70,0,0,1,2\nb,70,0,0,3,4\n"),
            "(1 2 0):(0 0 0)(1 1 0) | (3 4 0):(0 0 0)(2 2 0)");
  EXPECT_EQ(Read(With({{"1,1,0.25", ",1,0.25"}})), kShots);
}

TEST(ShotLog, ReadsNumbersInAnySpelling) {
  const std::string shot = "(-0.5 0.015 0):(1234.5 2000 0)";
  EXPECT_EQ(Read("x;y;vx;vy\n1.234,5;2.000;\u2212,5;+1,5E-2\n"), shot);
  EXPECT_EQ(Read("x;y;vx;vy\n1,234.5;2\u00a0000;-.5;0.015\n"), shot);
  EXPECT_EQ(Read("x;y;vx;vy\n1,250;2,000;3,500;4,000\n"), "(3.5 4 0):(1.25 2 0)");
}

TEST(ShotLog, NamesTheCauseOfAnAmbiguity) {
  EXPECT_THAT(Read(With({{".", ","}})), AllOf(StartsWith("line 2:"), HasSubstr("decimal commas")));
  for (const char* row : {"1,0,333,2,163,0,,,", "1,0,333,2,163,0"}) {
    EXPECT_THAT(Read(std::string("tick,x,y,z,vx,vy,vz\n0,0,2,0,20,10,0\n") + row),
                AllOf(StartsWith("line 3:"), HasSubstr("decimal commas")));
  }
  EXPECT_THAT(Read("x;y;vx;vy\n950;1,020;3;4\n"),
              AllOf(StartsWith("line 2, column 2"), HasSubstr("thousands")));
  EXPECT_THAT(Read("x;y;vx;vy\n0.5;0,5;3;4\n"), HasSubstr("use one throughout"));
  EXPECT_THAT(Read("x,pos_x,y,vx,vy\n"), HasSubstr("name the same thing"));
  EXPECT_THAT(Read("x (cm),y (cm),vx (m/s),vy (m/s)\n"), HasSubstr("different units"));
  EXPECT_THAT(Read("tick,x,y,vx,vy\n1,0,0,1,1\n2,1,1\n"), HasSubstr("start each shot at 0"));
}

TEST(ShotLog, NamesTheLineAndColumnOfABadCell) {
  for (const char* cell : {"", "abc", "nan", "inf", "1e999", "0x10", "1.2.3", "--1", "\x1b[2J"}) {
    const std::string error = Read("Title\r\n\r\n" + With({{"2.5", cell}}));
    EXPECT_THAT(error, StartsWith("line 5, column 4 (\"y\"): is ")) << cell;
    EXPECT_EQ(error.find('\x1b'), std::string::npos);
  }
  EXPECT_THAT(Read(With({{"5,6,7", ",,"}})), StartsWith("line 4, column 6 (\"vx\"): is empty"));
  EXPECT_THAT(Read(With({{"2,1,1", "2,2,1"}})),
              StartsWith("line 5, column 2 (\"tick\"): is \"2\"; must be 1"));
}

TEST(ShotLog, SaysWhatIsMissing) {
  EXPECT_EQ(Read("\n"), "the file is empty");
  EXPECT_THAT(Read(kRows), HasSubstr("put a header"));
  EXPECT_THAT(Read(kHeader), HasSubstr("no data"));
  EXPECT_THAT(Read("x,y,z,vx,vy\n"), HasSubstr("no column vz"));
  EXPECT_THAT(Read(std::string("PK\3\4\0", 5)), HasSubstr("save it as CSV"));
}

TEST(ShotLog, GivesShotsOrAnErrorForDamagedFiles) {
  std::mt19937 random(4);
  const std::string letters = ",;\t\"\n\r .-e#x1'\xff";
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = kLog;
    for (int i = 0; i <= trial % 6; ++i) {
      text[random() % text.size()] = letters[random() % letters.size()];
    }
    ASSERT_NE(Read(text), "") << text;
  }
}

}  // namespace
}  // namespace deadeye

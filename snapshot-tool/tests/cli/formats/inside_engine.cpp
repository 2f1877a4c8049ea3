// Loaded by the test engine. Returns 0, or the line of the first check that failed.
#include "sdk/SDK.hpp"

using namespace SDK;

#define CHECK(Condition) if (!(Condition)) return __LINE__

static int ReadMembers(AKeeperCharacter* Keeper)
{
    CHECK(Keeper->Coins == 142 && Keeper->Health == 87.5f && Keeper->bHasLantern && !Keeper->bIsRowing);
    CHECK(Keeper->Tags.Num() == 2 && Keeper->Tags[1].ToString() == "Islander");
    CHECK(Keeper->Logbook[1].Day == 40 && Keeper->Logbook[1].Weather == EWeather::Gale);
    CHECK(Keeper->Inventory->Stacks[1].Item->GetPathName() == "/Game/Items/DA_Herring.DA_Herring");
    CHECK(Keeper->LastVisitor.Get()->GetName() == "Boat_Petrel" && !Keeper->LostCompanion.Get());
    float Reputation = 0;
    for (auto Pair : Keeper->Reputation) Reputation += Pair.Key.ToString() == "Fishers" ? 0 : Pair.Value;
    CHECK(Keeper->Reputation.Num() == 3 && Reputation == 0.75f);
    int Ferries = 0;
    for (const FName& Boat : Keeper->KnownBoats) Ferries += Boat.ToString() == "Ferry_2";
    CHECK(Ferries == 1);
    CHECK(FindObject<ABoat>("persistentlevel.boat_marigold")->BoatName.ToString() == "金盞花 🌼");
    return 0;
}

extern "C" int run(void*, [[maybe_unused]] uint8* Names)
{
#ifndef _WIN32
    static uint8* Base = Names - Offsets::GNames;
    FindModule = [](const char*) -> void* { return Base; };
#endif
    AKeeperCharacter* Keeper = nullptr;
    for (UObject* Object : FObjects())
        if (Object->IsA<AKeeperCharacter>() && !Object->IsDefaultObject()) Keeper = Cast<AKeeperCharacter>(Object);
    CHECK(Keeper && Keeper == FindObject<AActor>("/Game/Maps/Island.Island:PersistentLevel.BP_Keeper_C_0"));
    CHECK(!Cast<ABoat>(Keeper) && !FindObject("Kraken") && AKeeperCharacter::GetDefaultObj()->Stamina == 80);
    CHECK(GetGWorld()->GetName() == "Island");
    if (const int Line = ReadMembers(Keeper)) return Line;

    CHECK(Keeper->AddCoins(4, true) == 150 && Keeper->Coins == 150);
    static bool bHasFailed;
    OnCallFailed = [](const char*) { bHasFailed = true; };
    ProcessEventSlot = -1;
    CHECK(Keeper->AddCoins(1, false) == 0 && bHasFailed && Keeper->Coins == 150);
    return 0;
}
